"""Rebuilds the main-content model from labelled pages.

python -m training PAGES_FOLDER [--folds FOLDER]
"""

import argparse
from pathlib import Path

from indexing.extraction.html.classifier.model import MODEL_FILE
from training.examples import example_of
from training.fitting import fit
from training.pages import FOLDS, fold_model_file, labelled_pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the folder that holds pages.jsonl.xz")
    parser.add_argument(
        "--folds", type=Path, help="also write the benchmark's models here, one for each fold"
    )
    options = parser.parse_args()
    examples = list(filter(None, map(example_of, labelled_pages(options.pages))))
    fit(examples).save(MODEL_FILE)
    print(f"{MODEL_FILE}: {MODEL_FILE.stat().st_size:,} bytes, from {len(examples):,} pages", flush=True)
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        for fold in range(FOLDS):
            fit([it for it in examples if it.site % FOLDS != fold]).save(fold_model_file(options.folds, fold))


if __name__ == "__main__":
    main()
