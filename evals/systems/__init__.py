"""What is measured: the product, and the stock pipeline beside it."""
