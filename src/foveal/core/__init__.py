"""The data types and protocols that packages share."""
