"""The story of a run as files for slides. This is the only package that imports matplotlib."""
