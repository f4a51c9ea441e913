mod compile_fail;
mod forms;
mod hygiene;
