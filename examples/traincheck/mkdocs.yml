site_name: Tracer
theme:
  name: material
