"""The 3D view: the camera, the pad's place in it, picking, and posing with the mouse."""
