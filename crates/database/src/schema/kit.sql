-- What greenroom adds to each template. It has no tables, so code that empties or lists them finds only its own.
create schema greenroom;
grant usage on schema greenroom to public;

-- The clock. `greenroom.now` holds microseconds, and is set as each transaction starts.
create function greenroom.now() returns timestamptz stable language sql as $$
  select coalesce(
    'epoch'::timestamptz + (nullif(current_setting('greenroom.now', true), '') || ' microseconds')::interval,
    pg_catalog.now())
$$;
create function greenroom.transaction_timestamp() returns timestamptz stable language sql as 'select greenroom.now()';
create function greenroom.statement_timestamp() returns timestamptz stable language sql as 'select greenroom.now()';
create function greenroom.clock_timestamp() returns timestamptz volatile language sql as $$
  select greenroom.now() + case when current_setting('greenroom.runs', true) = 'true'
    then pg_catalog.clock_timestamp() - pg_catalog.statement_timestamp() else '0' end
$$;
create function greenroom."current_timestamp"(digits int default 6) returns timestamptz stable language sql
  as 'select pg_catalog.timestamptz(greenroom.now(), digits)';
create function greenroom."localtimestamp"(digits int default 6) returns timestamp stable language sql
  as 'select greenroom."current_timestamp"(digits)::timestamp';
create function greenroom."current_time"(digits int default 6) returns timetz stable language sql
  as 'select greenroom."current_timestamp"(digits)::timetz';
create function greenroom."localtime"(digits int default 6) returns time stable language sql
  as 'select greenroom."current_timestamp"(digits)::time';
create function greenroom."current_date"() returns date stable language sql as 'select greenroom.now()::date';

-- What a commit does to deferred constraints, after which they are as a new transaction finds them.
create function greenroom.check_constraints() returns void language plpgsql as $$
begin
  set constraints all immediate;
  perform greenroom.defer_constraints();
end $$;
create function greenroom.defer_constraints() returns void language plpgsql security definer as $$
declare names text;
begin
  select string_agg(distinct format('%s.%I', connamespace::regnamespace, conname), ', ') into names
    from pg_constraint where condeferred;
  if names is not null then execute format('set constraints %s deferred', names); end if;
end $$;

-- Sequences do not roll back, so where they stand is noted and put back.
create type greenroom.mark as (id oid, value bigint, is_called boolean);
create function greenroom.mark_sequences() returns greenroom.mark[] language plpgsql security definer as $$
declare marks greenroom.mark[] := '{}'; mark greenroom.mark;
begin
  for mark in select seqrelid, pg_sequence_last_value(seqrelid), true from pg_sequence loop
    if mark.value is null then
      execute format('select last_value, is_called from %s', mark.id::regclass) into mark.value, mark.is_called;
    end if;
    marks := marks || mark;
  end loop;
  return marks;
end $$;
-- Nothing cheap shows that a sequence was set and not yet called, hence `every`.
create function greenroom.restore_sequences(marks greenroom.mark[], every boolean) returns void
language plpgsql security definer as $$
declare mark greenroom.mark; ignored bigint;
begin
  foreach mark in array marks loop
    if every or pg_sequence_last_value(mark.id) is distinct from (case when mark.is_called then mark.value end) then
      ignored := setval(mark.id, mark.value, mark.is_called);
    end if;
  end loop;
end $$;

-- Something that changes when a table's rows do. For a large table it is when they were written, which costs less.
create function greenroom.tables() returns table (name text, print text) language plpgsql security definer
set search_path = public set timezone = 'UTC' set datestyle = 'ISO' as $$
declare size bigint;
begin
  for name, size in select oid::regclass, pg_relation_size(oid) from pg_class
    where relkind = 'r' and relpersistence <> 't' and oid >= 16384 and pg_relation_size(oid) > 0
  loop
    execute format('select count(*) from only %s having count(*) > 0', name) into print;
    continue when print is null;
    execute format('select %s || '' '' || sum(%s) from only %s as it', print,
      case when print::bigint > 5000 then 'hashtid(it.ctid)' else 'hashtextextended(row(it.*)::text, 0)' end, name) into print;
    return next;
  end loop;
end $$;

-- The migrations may have changed who gets to call a new function.
grant execute on all functions in schema greenroom to public;
