"""Vision-language models that run in this process, from Hugging Face or from a folder."""
