"""The meshes that lines are found on. Few models have alpha masks, so the code for those is loaded late."""

from npr_viewer.scene.batch import Batch


def outlined(batch: Batch) -> Batch:
    """The batch with its alpha masks carved out, so that a leaf has a leaf's outline."""
    if not any(material.cuts_out for material in batch.materials):
        return batch
    from npr_viewer.lines.extract.masks import carved

    return carved(batch) or batch
