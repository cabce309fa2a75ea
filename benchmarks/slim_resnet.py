"""Write a ResNet-50 as slim leaves it in training, into the working folder. It needs TensorFlow 1.15."""

import tensorflow as tf
from tensorflow.contrib.slim.nets import resnet_v1

images = tf.placeholder(tf.float32, [32, 224, 224, 3], name="images")
labels = tf.placeholder(tf.int64, [32], name="labels")
training = tf.placeholder(tf.bool, [], name="training")
with tf.contrib.slim.arg_scope(resnet_v1.resnet_arg_scope(batch_norm_decay=0.1)):
    logits, _ = resnet_v1.resnet_v1_50(images, 1000, is_training=training)
loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.squeeze(logits, [1, 2], name="logits"))
tf.train.MomentumOptimizer(0.01, 0.9).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    batch = session.run(tf.random_uniform(images.shape))
    session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS), {images: batch, training: True})
    saver = tf.train.Saver()
    saver.save(session, "./resnet", write_meta_graph=False)

# TensorFlow 2, the peer, refuses the shapes that 1.15 notes for the gradients of batch norm.
meta = saver.export_meta_graph()
for node in meta.graph_def.node:
    if "_output_shapes" in node.attr:
        del node.attr["_output_shapes"]
with open("resnet.meta", "wb") as file:
    file.write(meta.SerializeToString())
