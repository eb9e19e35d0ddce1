"""Tables as typed data, and the plans that compute a figure from them."""
