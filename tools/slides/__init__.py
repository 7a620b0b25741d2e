"""The lectures: reveal.js decks whose formulas, figures and results come from the chapters."""
