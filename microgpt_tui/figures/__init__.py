"""The story of a run as files for slides. The only package that imports matplotlib."""
