"""One module for each kind of resource. What is under /v1 stays compatible."""
