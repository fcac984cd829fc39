"""The saliency network and its training on OSIE."""
