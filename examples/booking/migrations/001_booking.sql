create table members (
  id serial primary key,
  name text not null,
  email text not null unique,
  role text not null check (role in ('member', 'admin')),
  password_hash text not null
);

create table sessions (
  token text primary key,
  member_id int not null references members on delete cascade,
  expires_at timestamptz not null
);

create table classes (
  id serial primary key,
  title text not null,
  room text not null,
  starts_at timestamptz not null,
  capacity int not null check (capacity > 0)
);

-- The first `capacity` in a class's line have places, and the rest are waiting.
create table bookings (
  class_id int not null references classes on delete cascade,
  member_id int not null references members,
  turn int not null,
  primary key (class_id, member_id),
  unique (class_id, turn)
);
