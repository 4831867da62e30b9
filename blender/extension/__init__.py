"""kcol in Blender: import, check and build the collision of Mario Kart tracks."""
