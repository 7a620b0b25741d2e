"""The back end for a local model. Nothing else in the package imports torch or transformers."""
