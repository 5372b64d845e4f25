"""The suite file, its cases, selection and plans. Pure."""
