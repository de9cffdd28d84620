"""The one gateway through which a language model is called."""
