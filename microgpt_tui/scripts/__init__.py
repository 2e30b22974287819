"""Run a stand-alone script like the original as it is, and find its parts by what they do."""
