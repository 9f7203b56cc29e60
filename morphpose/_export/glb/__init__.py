"""Binary glTF 2.0."""
