"""The desktop viewer: the editor in a GLFW window, which draws its controls itself."""
