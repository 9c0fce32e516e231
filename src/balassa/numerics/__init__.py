"""Arrays in, arrays out. It imports no other package of Balassa."""
