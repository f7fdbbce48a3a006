"""The `pedbayes` command."""
