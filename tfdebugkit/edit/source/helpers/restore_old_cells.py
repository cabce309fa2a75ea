def restore_old_cells(saver, sess, save_path):
    """Restores a checkpoint whose recurrent cells named their variables in an older way."""
    import collections
    import re

    import tensorflow.compat.v1 as tf

    def plain(name):
        name = name.lower().replace("_", "").replace("birnn", "bidirectionalrnn")
        name = re.sub(r"(linear/)?(matrix|weights)\b|w0\b", "kernel", name)
        name = re.sub(r"(linear/)?bias(es)?\b|\bb\b", "bias", name)
        return re.sub(r"\b(lstm|gru|simplernn)cell\d*/", "", name)

    stored = [name for name, _ in tf.train.list_variables(save_path)]
    counts = collections.Counter(map(plain, stored))
    alike = {plain(name): name for name in stored if counts[plain(name)] == 1}
    given = saver._var_list
    wanted = given if isinstance(given, dict) else {each.op.name: each for each in given}
    renamed = {name if name in stored else alike.get(plain(name), name): v for name, v in wanted.items()}
    tf.train.Saver(renamed).restore(sess, save_path)
