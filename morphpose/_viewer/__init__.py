"""The desktop viewer: the editor in a GLFW window, with saving and video export."""
