cmake_minimum_required(VERSION 3.20)
project(rover_coordination)

include(cmake/wheels.cmake)
find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces std_msgs)

# ament_python_install_package() would collide with the generated package of the same name.
ament_get_python_install_dir(python_dir)
set(no_bytecode PATTERN __pycache__ EXCLUDE PATTERN *.pyc EXCLUDE)  # symlink installs match files alone
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME} ${no_bytecode})
install(DIRECTORY config DESTINATION ${python_dir}/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} ${no_bytecode})
install(FILES plugin.xml DESTINATION share/${PROJECT_NAME})
install(CODE "set(package \"\${CMAKE_INSTALL_PREFIX}/${python_dir}/${PROJECT_NAME}\")")
install(SCRIPT cmake/drop_dead_links.cmake)

# One script per node for `ros2 run`, and the `rovers` command, for the interpreter of this build.
function(install_script name module destination)
  # A symlink install links to this file, so it needs the run bit itself.
  configure_file(cmake/script.py.in scripts/${name} @ONLY FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/scripts/${name} DESTINATION ${destination})
endfunction()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(node world simulator rover guard brake)
  install_script(${node} ros.nodes.host lib/${PROJECT_NAME})
endforeach()
install_script(rovers cli.main lib/${PROJECT_NAME})
install_script(rovers cli.main bin)

add_custom_target(commit ALL COMMAND ${Python3_EXECUTABLE}
  ${PROJECT_SOURCE_DIR}/${PROJECT_NAME}/version.py > ${PROJECT_BINARY_DIR}/commit.txt)
install(FILES ${PROJECT_BINARY_DIR}/commit.txt DESTINATION ${python_dir}/${PROJECT_NAME})

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # The plugins of launch_testing import each test file early, where one that skips itself skips all.
  set(options "PYTEST_ADDOPTS=-p no:launch_testing -p no:launch_ros")
  # The first waits for the kernels to compile, so that the others need not.
  ament_add_pytest_test(workspace test/integration/test_workspace.py TIMEOUT 900 ENV "${options}")
  ament_add_pytest_test(portable test TIMEOUT 1800 ENV "${options} -m portable")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
