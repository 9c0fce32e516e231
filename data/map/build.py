"""Make countries.json from the npm package world-atlas: `python build.py FOLDER`."""

import json
import sys
from pathlib import Path

import numpy as np
import pycountry

# Shapes with no ISO number, and the country under which statistics count them.
UNNUMBERED = {"Kosovo": "XKX", "Somaliland": "SOM", "N. Cyprus": "CYP"}
CRIMEA = (34.3, 45.2)
UNITS = 500


def outlines(path):
    """Each country's outer rings, in degrees."""
    topology = json.loads(path.read_text(encoding="utf-8"))
    scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    found = {}
    for shape in topology["objects"]["countries"]["geometries"]:
        country = pycountry.countries.get(numeric=shape.get("id", "none"))
        code = country.alpha_3 if country else UNNUMBERED.get(shape["properties"]["name"])
        if code in (None, "ATA"):
            continue
        for outer, *_ in [shape["arcs"]] if shape["type"] == "Polygon" else shape["arcs"]:
            ring = np.vstack([arcs[arc] if arc >= 0 else arcs[~arc][::-1] for arc in outer])
            # A ring that crosses the date line stays in one piece, on the east.
            if np.ptp(ring[:, 0]) > 300:
                ring[:, 0] %= 360
            is_crimea = code == "RUS" and np.hypot(*(ring.mean(axis=0) - CRIMEA)) < 1
            found.setdefault("UKR" if is_crimea else code, []).append(ring)
    return found


def project_coordinates(ring):
    """The Equal Earth projection of Šavrič, Patterson and Jenny, centred on 11° east."""
    east = ring[:, 0] + (360 if ring[:, 0].max() < -169 else 0) - 11
    angle = np.arcsin(3**0.5 / 2 * np.sin(np.radians(ring[:, 1])))
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
    x = 2 * np.radians(east) * np.cos(angle) / (3**0.5 * height.deriv()(angle))
    points = np.rint(UNITS * np.column_stack([x, height(angle)])).astype(int)
    return points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]


def area(ring):
    x, y = ring.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def main(directory):
    drawn = {
        code: [project_coordinates(ring) for ring in rings]
        for code, rings in outlines(directory / "countries-110m.json").items()
    }
    countries = {}
    for code, rings in outlines(directory / "countries-50m.json").items():
        shape = drawn.get(code, [])
        middle = max(shape or map(project_coordinates, rings), key=area).mean(axis=0)
        x, y = ([v for ring in shape for v in (None, *ring[:, axis].tolist())] for axis in (0, 1))
        countries[code] = {"middle": middle.astype(int).tolist(), "x": x[1:], "y": y[1:]}
    # The largest come first, so that an enclave is drawn over its neighbour.
    order = sorted(countries, key=lambda code: (-sum(map(area, drawn.get(code, []))), code))
    text = json.dumps({code: countries[code] for code in order}, separators=(",", ":"))
    Path(__file__).with_name("countries.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
