"""The Home tab and its modals."""
