ulpgate_room(core)
