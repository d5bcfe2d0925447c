"""scikit-learn's side of learning.ts: reads a job as JSON on stdin, and prints its answers and CPU time."""

import json
import sys
import time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

job = json.load(sys.stdin)
started = time.process_time()
# Features are counted once for all the fits, as ours are.
features = make_union(
    TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
    TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
)
rows = features.fit_transform(job["texts"])
labels, folds = job["labels"], job["folds"]


def fit(training: list[int]) -> LinearSVC:
    return LinearSVC(C=0.5, random_state=0).fit(rows[training], [labels[row] for row in training])


held_out = [None] * len(labels)
for fold in set(folds):
    scored = [row for row, own in enumerate(folds) if own == fold]
    model = fit([row for row, own in enumerate(folds) if own != fold])
    for row, answer in zip(scored, model.predict(rows[scored]), strict=True):
        held_out[row] = str(answer)
model = fit(list(range(len(labels))))
seconds = time.process_time() - started
unseen = model.predict(features.transform(job["unseen"])).tolist() if job["unseen"] else []
json.dump({"heldOut": held_out, "unseen": unseen, "seconds": seconds}, sys.stdout)
