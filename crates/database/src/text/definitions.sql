-- A statement that makes again each default, check, view, rule, policy and function that is not Postgres's or an
-- extension's.
with own as (
  select oid from pg_namespace where nspname !~ '^(pg_|information_schema$|greenroom$)'
), relations as (
  select * from pg_class c where relnamespace in (table own)
    and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
)
select format('alter table only %s alter %I set default %s', adrelid::regclass, attname, pg_get_expr(adbin, adrelid))
  from pg_attrdef join pg_attribute on (attrelid, attnum) = (adrelid, adnum)
  where adrelid in (select oid from relations)
union all
select format('alter domain %s set default %s', oid::regtype, pg_get_expr(typdefaultbin, 0))
  from pg_type where typnamespace in (table own) and typdefaultbin is not null
union all
select format('alter table %s drop constraint %I, add constraint %2$I %s not valid',
    conrelid::regclass, conname, pg_get_constraintdef(oid))
  from pg_constraint where contype = 'c' and coninhcount = 0 and conrelid in (select oid from relations)
union all
select format('create or replace view %s %s as %s',
    oid::regclass, 'with (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid))
  from relations where relkind = 'v'
union all
select format('drop materialized view %1$s; create materialized view %1$s as %2$s with %3$s data; %4$s; %5$s; alter table %1$s owner to %6$s',
    c.oid::regclass, rtrim(pg_get_viewdef(c.oid), ';'), case when not relispopulated then 'no' end,
    (select string_agg(pg_get_indexdef(indexrelid), '; ') from pg_index where indrelid = c.oid),
    (select string_agg(format('grant %s on %s to %s', privilege_type, c.oid::regclass,
      coalesce(nullif(grantee, 0)::regrole::text, 'public')), '; ') from aclexplode(relacl)),
    relowner::regrole)
  from relations c where relkind = 'm'
union all
select overlay(pg_get_ruledef(oid) placing 'create or replace' from 1 for 6)
  from pg_rewrite where rulename <> '_RETURN' and ev_class in (select oid from relations)
union all
select format('alter policy %I on %s %s %s', polname, polrelid::regclass,
    'using (' || pg_get_expr(polqual, polrelid) || ')', 'with check (' || pg_get_expr(polwithcheck, polrelid) || ')')
  from pg_policy where polrelid in (select oid from relations)
union all
select pg_get_functiondef(oid) from pg_proc p where pronamespace in (table own) and prokind in ('f', 'p')
  and not exists (select from pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'e')
