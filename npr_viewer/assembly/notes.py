def notes(staging):
    return []
