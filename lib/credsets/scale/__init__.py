"""The choice of scale, written once for every prior: it asks a solver for nothing but `forms`."""
