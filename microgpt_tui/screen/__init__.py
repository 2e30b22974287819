"""All that is drawn on a canvas, and what keys do to it. It needs no terminal, and knows nothing of Textual."""
