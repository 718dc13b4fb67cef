"""From a request to files: one output, an animation, a contact sheet, or a batch of any size."""
