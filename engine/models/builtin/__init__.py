"""The built-in language model, served by llama.cpp."""
