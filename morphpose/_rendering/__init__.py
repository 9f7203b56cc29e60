"""Pictures of models: on the CPU, through OpenGL, and in a browser through WebGL."""
