"""The screen: all that is drawn on a canvas, and what keys do to it. It needs neither a terminal nor Textual."""
