name: modelfit
version: "1.0.0"
description: Applies modelfit's profiles to model requests. "modelfit apply" writes this directory.
