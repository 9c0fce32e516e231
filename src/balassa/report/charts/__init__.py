"""One `draw_*` function for each chart. `report/contents.py` names and orders them."""
