class WordNumbering:
    """The VocabularyProcessor of tf.contrib.learn, which also reads the files that it saved."""

    class Vocabulary:
        def __init__(self, words=()):
            self._reverse_mapping = list(dict.fromkeys(["<UNK>", *words]))
            self._mapping = {word: number for number, word in enumerate(self._reverse_mapping)}

        def __len__(self):
            return len(self._mapping)

        def get(self, word):
            return self._mapping.get(word, 0)

        def reverse(self, number):
            return self._reverse_mapping[number]

    def __init__(self, max_document_length, min_frequency=0, *, tokenizer_fn=None):
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_, self._tokenizer = self.Vocabulary(), tokenizer_fn or self.tokenizer

    @staticmethod
    def tokenizer(documents):
        import re

        return (re.findall(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|['\w-]+", each) for each in documents)

    def fit(self, raw_documents, unused_y=None):
        import collections

        counts = collections.Counter(word for words in self._tokenizer(raw_documents) for word in words)
        kept = [word for word in counts if counts[word] > self.min_frequency]
        if self.min_frequency > 0:
            kept.sort(key=lambda word: (-counts[word], word))
        if len(self.vocabulary_) == 1:  # The first fit froze it.
            self.vocabulary_ = self.Vocabulary(kept)
        return self

    def transform(self, raw_documents):
        import numpy as np

        if len(self.vocabulary_) == 1:
            raise ValueError("call fit or fit_transform first")
        for words in self._tokenizer(raw_documents):
            numbers = [self.vocabulary_.get(word) for word in words][: self.max_document_length]
            yield np.array(numbers + [0] * (self.max_document_length - len(numbers)), "int64")

    def fit_transform(self, raw_documents, unused_y=None):
        return self.fit(raw_documents).transform(raw_documents)

    def reverse(self, documents):
        return (" ".join(map(self.vocabulary_.reverse, numbers)) for numbers in documents)

    def save(self, filename):
        import pickle

        with open(filename, "wb") as file:
            pickle.dump(self, file)

    @classmethod
    def restore(cls, filename):
        import pickle

        own = {
            "VocabularyProcessor": cls,
            "CategoricalVocabulary": cls.Vocabulary,
            "tokenizer": cls.tokenizer,
        }

        class Unpickler(pickle.Unpickler):
            def find_class(self, module, name):
                if module.startswith("tensorflow"):
                    return own[name]
                # The program that saved the file may not be the one that loads it.
                return super().find_class(cls.__module__ if name.startswith(cls.__name__) else module, name)

        with open(filename, "rb") as file:
            return Unpickler(file, encoding="utf-8").load()
