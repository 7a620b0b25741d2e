"""The rendered book, with the models that answer in the reader's browser."""
