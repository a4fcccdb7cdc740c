"""One call to a language model, through whichever the user configured."""
