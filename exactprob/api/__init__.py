"""The public handles, which delegate to the layers below."""
