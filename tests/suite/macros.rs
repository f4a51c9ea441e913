mod forms;
mod hygiene;
