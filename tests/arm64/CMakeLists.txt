add_executable(digests digests.c ../physics/robot.c ../render/scenes.c)
target_include_directories(digests PRIVATE ..)
target_link_libraries(digests PRIVATE shoal family_cases)
