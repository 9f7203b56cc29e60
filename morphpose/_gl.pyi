from morphpose._gl_window import *  # noqa: F403
