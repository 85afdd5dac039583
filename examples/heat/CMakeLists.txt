epiemu_committed_image(heat LIBRARIES e-lib)
