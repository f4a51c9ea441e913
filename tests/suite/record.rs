mod damage;
mod replay;
mod version_1;
