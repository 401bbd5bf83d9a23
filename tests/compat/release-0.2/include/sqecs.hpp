/* sqlite-ecs for C++17: a thin layer over sqecs.h and sqecs_sqlite.h, whose rules all hold here.
 * A call that fails throws sqecs::error. Define SQECS_CORE_ONLY to leave out SQLite and SQL.
 *
 *     struct position { float x, y; };
 *     SQECS_COMPONENT(position, x, y);
 *
 *     sqecs::world world;
 *     world.spawn(position{1, 2});
 *     world.each([](position &at) { at.x += 1; });
 */
#ifndef SQECS_HPP
#define SQECS_HPP

#ifdef SQECS_CORE_ONLY
#include "sqecs.h"
#else
#include "sqecs_sqlite.h"
#endif

#include <array>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

/* ---- Describing structs ----
 *
 * Each macro takes a struct and up to 32 of its members, and goes in the struct's namespace or the
 * global one. A member is a number, an enum, a sqecs::entity, a sqecs::text or an array of bytes.
 * It may lie inside another: `at.x` becomes the field at_x, and `m[0]` becomes m_0. Members that
 * are not listed stay in memory, but are not saved. The defaults are those of `T{}`. */

/* An empty struct is a tag. */
#define SQECS_COMPONENT(...) SQECS_DESCRIBE(SQECS_KIND_COMPONENT, __VA_ARGS__)
#define SQECS_SINGLETON(...) SQECS_DESCRIBE(SQECS_KIND_SINGLETON, __VA_ARGS__)
#define SQECS_EVENT(...) SQECS_DESCRIBE(SQECS_KIND_EVENT, __VA_ARGS__)
/* For a struct that only holds the rows of a SELECT. */
#define SQECS_STRUCT(...) SQECS_COMPONENT(__VA_ARGS__)

/* It is global, so that a description is found both there and in the struct's own namespace. */
template <typename T> struct sqecs_described {
};

namespace sqecs
{

/* What a failed call throws. */
class error : public std::runtime_error
{
  public:
    error(sqecs_status status, const std::string &message) : runtime_error(message), status_(status)
    {
    }

    sqecs_status status() const noexcept { return status_; }

  private:
    sqecs_status status_;
};

/* An entity's id. `entity{}` is no entity, and NULL in SQL. */
struct entity {
    sqecs_entity id = 0;

    explicit operator bool() const noexcept { return id != 0; }
    friend bool operator==(entity a, entity b) noexcept { return a.id == b.id; }
    friend bool operator!=(entity a, entity b) noexcept { return a.id != b.id; }
    friend bool operator<(entity a, entity b) noexcept { return a.id < b.id; }
};

/* A TEXT member. The world owns the bytes, so it can't be assigned: call set_text. A copy is valid
 * as long as the row that it came from is unchanged. */
class text
{
  public:
    text() = default;
    text(const text &) = default;
    text &operator=(const text &) = delete;

    bool is_null() const noexcept { return !blob_; }
    std::string_view view() const noexcept
    {
        return {sqecs_blob_data(blob_), sqecs_blob_size(blob_)};
    }

  private:
    const sqecs_blob *blob_ = nullptr;
};

/* ---- The parameters of a lambda for `each` or a system ----
 *
 *     T &                     the entity must have a T, which is written
 *     const T &, T            the same, but it is only read
 *     T *, const T *          the entity may have a T; otherwise the pointer is null
 *     with<T>, without<T>     the entity must have, or lack, a T
 *     parent<T>               the T of the entity's parent. Parents are visited first
 *     entity, step            the entity, and the time step
 *     world_ref               the world on which to make calls
 *
 * A singleton is the same for every entity. If no parameter requires a component, the lambda is
 * called once. With an event as a parameter, it is called for each new event instead. */

template <typename T> struct with {
};

template <typename T> struct without {
};

template <typename T> struct parent {
    const T *row; /* null if there is no parent, or it has no T */

    explicit operator bool() const noexcept { return row != nullptr; }
    const T &operator*() const noexcept { return *row; }
    const T *operator->() const noexcept { return row; }
};

/* The length of the running system's step, and the time at its end, in seconds. */
struct step {
    double dt, time;
};

/* How a struct becomes a table: `options().tracked().indexed("team")`. */
class options
{
  public:
    /* The default is the struct's name, without its namespace. */
    options &named(std::string name) { return name_ = std::move(name), *this; }
    options &tracked() { return tracked_ = true, *this; }
    options &transient() { return transient_ = true, *this; }
    options &indexed(std::string field)
    {
        return flags_.emplace_back(std::move(field), SQECS_INDEXED), *this;
    }
    options &cascade(std::string field)
    {
        return flags_.emplace_back(std::move(field), SQECS_CASCADE), *this;
    }

  private:
    friend class world_ref;
    std::string name_;
    bool tracked_ = false, transient_ = false;
    std::vector<std::pair<std::string, unsigned>> flags_;
};

/* When and how a system runs, as in sqecs_system_desc: `schedule().phase("render").every(2)`. */
class schedule
{
  public:
    schedule &phase(std::string name) { return phase_ = std::move(name), *this; }
    schedule &priority(std::int64_t order) { return desc_.priority = order, *this; }
    schedule &interval(double seconds) { return desc_.interval = seconds, *this; }
    schedule &every(std::int64_t ticks) { return desc_.every = ticks, *this; }
    schedule &include_disabled() { return desc_.include_disabled = true, *this; }
    schedule &parallel() { return desc_.parallel = true, *this; }

  private:
    friend class world_ref;
    std::string phase_;
    sqecs_system_desc desc_{};
};

class world_ref;

namespace detail
{

/* ---- Structs ---- */

template <typename T> inline constexpr bool never = false;

template <typename T>
inline constexpr bool is_byte =
    std::is_same_v<T, char> || std::is_same_v<T, unsigned char> || std::is_same_v<T, std::byte>;

template <typename T> inline constexpr bool is_bytes = false;
template <typename T, std::size_t N> inline constexpr bool is_bytes<T[N]> = is_byte<T>;
template <typename T, std::size_t N> inline constexpr bool is_bytes<std::array<T, N>> = is_byte<T>;

template <typename T, typename = void> inline constexpr bool is_number = false;
template <typename T>
inline constexpr bool is_number<T, std::void_t<decltype(sqecs_number_type<T>::value)>> = true;

template <typename T> constexpr sqecs_type type_of()
{
    if constexpr (std::is_enum_v<T>)
        return type_of<std::underlying_type_t<T>>();
    else if constexpr (std::is_same_v<T, entity>)
        return SQECS_ENTITY;
    else if constexpr (std::is_same_v<T, text>)
        return SQECS_TEXT;
    else if constexpr (is_bytes<T>)
        return SQECS_BYTES;
    else if constexpr (is_number<T>)
        return sqecs_number_type<T>::value;
    else
        static_assert(never<T>, "a member must be a number other than char and uint64_t, an enum, "
                                "a sqecs::entity, a sqecs::text or an array of bytes; list the "
                                "members of a nested struct one by one, as in at.x, at.y");
}

template <typename Member> constexpr sqecs_field field_of(const char *name, std::size_t offset)
{
    return {name, type_of<std::remove_cv_t<std::remove_reference_t<Member>>>(), offset,
            sizeof(Member), 0};
}

template <sqecs_kind Kind> struct description {
    static constexpr sqecs_kind kind = Kind;
    std::string_view name;
    std::vector<sqecs_field> fields;
};

template <typename T, typename = void> inline constexpr bool is_described = false;
template <typename T>
inline constexpr bool is_described<T, std::void_t<decltype(sqecs_describe(sqecs_described<T>{}))>> =
    true;

template <typename T> constexpr sqecs_kind kind_of()
{
    if constexpr (is_described<T>)
        return decltype(sqecs_describe(sqecs_described<T>{}))::kind;
    else
        static_assert(never<T>, "describe this struct with SQECS_COMPONENT(type, members...)");
}

/* A struct's fields, under the names that SQL sees. */
class named_fields
{
  public:
    explicit named_fields(std::vector<sqecs_field> listed) : fields(std::move(listed))
    {
        names_.reserve(fields.size());
        for (sqecs_field &field : fields) {
            std::string &name = names_.emplace_back();
            for (char c : std::string_view(field.name))
                if (c != ']' && c != ' ')
                    name += c == '.' || c == '[' ? '_' : c;
            field.name = name.c_str();
        }
    }
    named_fields(const named_fields &) = delete;

    std::vector<sqecs_field> fields;

  private:
    std::vector<std::string> names_;
};

/* Gives each struct a small number, by which a world finds its table. */
inline std::size_t next_type_number()
{
    static std::atomic<std::size_t> count{0};
    return count++;
}

template <typename T> const std::size_t &type_number()
{
    static const std::size_t number = next_type_number();
    return number;
}

/* The first exception of a call's lambdas, kept while the C frames return. */
class caught_exception
{
  public:
    /* Call it in a handler. Returns the failure for the callback to return. */
    sqecs_status keep(sqecs_world *world) noexcept
    {
        std::lock_guard<std::mutex> lock(mutex_);
        if (!first_)
            first_ = std::current_exception();
        try {
            throw;
        } catch (const std::exception &thrown) {
            return sqecs_fail(world, thrown.what());
        } catch (...) {
            return sqecs_fail(world, "a C++ exception was thrown");
        }
    }

    std::exception_ptr take() noexcept
    {
        std::lock_guard<std::mutex> lock(mutex_);
        return std::exchange(first_, nullptr);
    }

  private:
    std::mutex mutex_;
    std::exception_ptr first_;
};

struct known_table {
    const void *type = nullptr; /* shared libraries may give two structs the same number */
    sqecs_component handle = 0;
    options declared;
};

/* What C++ keeps beside a world. */
struct companion {
    std::vector<known_table> tables; /* by type_number */
    /* A system's lambda stays even if the system is removed, as a rollback may bring it back. */
    std::vector<std::shared_ptr<void>> lambdas;
    caught_exception thrown_by_system;
    bool systems_may_throw = false;
};

template <typename Function, typename = void> struct signature;
template <typename Function, typename Parameters = typename signature<Function>::type> class query;
template <typename P> struct parameter;

} // namespace detail

/* Undoes its changes when it goes out of scope, unless it was committed. Transactions nest. */
class transaction
{
  public:
    explicit transaction(const world_ref &world);
    transaction(const transaction &) = delete;
    transaction &operator=(const transaction &) = delete;
    ~transaction();

    void commit() { end(sqecs_commit); }
    void rollback() { end(sqecs_rollback); }

  private:
    void end(sqecs_status (*how)(sqecs_world *));

    sqecs_world *world_;
    detail::companion *companion_;
    bool is_open_ = true;
};

/* All the calls on a world, without owning it. It is cheap to copy. */
class world_ref
{
  public:
    /* ---- Reaching the C interface ---- */

    sqecs_world *c_world() const noexcept { return world_; }

    /* Throws the world's message if `status` is a failure. */
    void check(sqecs_status status) const
    {
        if (status != SQECS_OK)
            fail(status, nullptr);
    }

    /* Returns the struct's table. The first use of a struct defines it, which a lambda can't do. */
    template <typename T> sqecs_component component() const
    {
        const std::size_t &number = detail::type_number<T>();
        const std::vector<detail::known_table> &tables = companion_->tables;
        if (number >= tables.size() || tables[number].type != &number)
            return component<T>(options());
        return tables[number].handle ? tables[number].handle
                                     : component<T>(tables[number].declared);
    }

    template <typename T> sqecs_component component(options declared) const
    {
        sqecs_component_desc desc{};
        desc.kind = detail::kind_of<T>();
        auto described = sqecs_describe(sqecs_described<T>{});
        const T defaults{};
        if constexpr (!std::is_empty_v<T>) {
            desc.size = sizeof(T);
            desc.alignment = alignof(T);
            desc.defaults = &defaults;
        }
        if (declared.name_.empty())
            declared.name_ = described.name.substr(described.name.find_last_of(": ") + 1);
        return define_table(desc, std::move(described.fields), std::move(declared),
                            detail::type_number<T>());
    }

    /* Defines several tables at once, as SQL needs before it can name them. */
    template <typename... T> void components() const { (component<T>(), ...); }

    /* ---- Entities ---- */

    template <typename... T> entity spawn(const T &...components) const
    {
        entity spawned;
        if constexpr (sizeof...(T) == 0)
            check(sqecs_spawn(world_, &spawned.id));
        else
            spawn_into(&spawned.id, 1, components...);
        return spawned;
    }

    /* Each component is one struct for all the entities, or a std::vector with one for each. */
    template <typename... T>
    std::vector<entity> spawn_many(std::size_t count, const T &...components) const
    {
        std::vector<entity> spawned(count);
        spawn_into(reinterpret_cast<sqecs_entity *>(spawned.data()), count, components...);
        return spawned;
    }

    entity clone(entity original) const
    {
        entity copy;
        check(sqecs_clone(world_, original.id, &copy.id));
        return copy;
    }

    void destroy(entity e) const { check(sqecs_destroy(world_, e.id)); }
    bool alive(entity e) const noexcept { return sqecs_alive(world_, e.id); }
    std::size_t entity_count() const noexcept { return sqecs_world_entities(world_); }

    void set_name(entity e, const std::string &name) const
    {
        check(sqecs_set_name(world_, e.id, name.c_str()));
    }
    entity named(const std::string &name) const noexcept
    {
        return {sqecs_named(world_, name.c_str())};
    }
    std::string name(entity e) const
    {
        const char *found = sqecs_name(world_, e.id);
        return found ? found : "";
    }

    void set_parent(entity child, entity parent) const
    {
        check(sqecs_set_parent(world_, child.id, parent.id));
    }
    entity parent_of(entity child) const noexcept { return {sqecs_parent(world_, child.id)}; }
    void set_enabled(entity e, bool enabled) const
    {
        check(sqecs_set_enabled(world_, e.id, enabled));
    }
    bool enabled(entity e) const noexcept { return sqecs_enabled(world_, e.id); }

    /* ---- Rows. A pointer or reference is valid until the world is next changed, queried or
     * ticked. The calls without an entity are for a singleton. ---- */

    template <typename T> void add(entity e, const T &row = {}) const
    {
        check(sqecs_add(world_, e.id, component<T>(), address_of(row)));
    }
    template <typename T> void set(entity e, const T &row) const
    {
        check(sqecs_set(world_, e.id, component<T>(), address_of(row)));
    }
    template <typename T> void set(const T &row) const { set(singleton<T>(), row); }
    template <typename T> void remove(entity e) const
    {
        check(sqecs_remove(world_, e.id, component<T>()));
    }
    template <typename T> bool has(entity e) const { return get<T>(e) != nullptr; }
    template <typename T> std::size_t count() const
    {
        return sqecs_component_rows(world_, component<T>());
    }

    /* Returns null if the entity has no T. */
    template <typename T> const T *get(entity e) const
    {
        return static_cast<const T *>(sqecs_get(world_, e.id, component<T>()));
    }
    template <typename T> const T &get() const
    {
        const T *row = get<T>(singleton<T>());
        if (!row)
            throw error(SQECS_BUSY, "a parallel lambda must take the singleton as a parameter");
        return *row;
    }

    /* Throws if the entity has no T, or a running query only reads it. */
    template <typename T> T &get_mut(entity e) const
    {
        void *row = sqecs_get_mut(world_, e.id, component<T>());
        if (!row)
            fail(get<T>(e) ? SQECS_BUSY : SQECS_NOT_FOUND, nullptr);
        return *static_cast<T *>(row);
    }
    template <typename T> T &get_mut() const { return get_mut<T>(singleton<T>()); }

    /* Sets a text member of a row that exists: `set_text(e, &label::title, "Orc")`. */
    template <typename T> void set_text(entity e, text T::*member, std::string_view value) const
    {
        const T probe{};
        auto offset = static_cast<std::size_t>(reinterpret_cast<const char *>(&(probe.*member)) -
                                               reinterpret_cast<const char *>(&probe));
        detail::named_fields listed(sqecs_describe(sqecs_described<T>{}).fields);
        for (const sqecs_field &field : listed.fields)
            if (field.offset == offset)
                return check(sqecs_set_bytes(world_, e.id, component<T>(), field.name,
                                             value.empty() ? "" : value.data(), value.size()));
        throw error(SQECS_INVALID, "the member is not listed in the struct's description");
    }

    template <typename T> void emit(const T &event) const
    {
        check(sqecs_emit(world_, component<T>(), address_of(event)));
    }

    /* ---- Queries and systems ---- */

    /* Calls the lambda for each entity that matches its parameters. An exception stops the query
     * and reaches the caller. The earlier writes stay, unless a transaction undoes them. */
    template <typename Function> void each(Function &&lambda) const
    {
        detail::caught_exception thrown;
        detail::query<Function &> query(lambda, companion_, &thrown);
        sqecs_query_desc desc{};
        query.describe(*this, desc);
        sqecs_status status = sqecs_query(world_, &desc);
        if (status != SQECS_OK)
            fail(status, thrown.take());
    }

    /* Defines a system that calls a copy of the lambda in each tick, as `each` does. */
    template <typename Function,
              std::enable_if_t<!std::is_convertible_v<Function, std::string>, int> = 0>
    void system(const std::string &name, Function lambda, const schedule &when = {}) const
    {
        auto query = std::make_shared<detail::query<Function>>(std::move(lambda), companion_,
                                                               &companion_->thrown_by_system);
        sqecs_system_desc desc = when.desc_;
        query->describe(*this, desc);
        companion_->lambdas.reserve(companion_->lambdas.size() + 1);
        define_system(name, desc, when);
        companion_->lambdas.push_back(query);
        companion_->systems_may_throw |= detail::query<Function>::may_throw;
    }

    void set_system_enabled(const std::string &name, bool enabled) const
    {
        check(sqecs_system_enable(world_, name.c_str(), enabled));
    }
    void remove_system(const std::string &name) const
    {
        check(sqecs_system_remove(world_, name.c_str()));
    }

    /* If a system throws, the ticks are rolled back and the exception reaches the caller. That
     * needs undo data, which a world can do without if all its lambdas are noexcept. */
    void tick(double dt, std::int64_t count = 1) const
    {
        run_undoably([&] { return sqecs_tick(world_, dt, count); });
    }

    /* Runs one system now, without advancing time. */
    void run(const std::string &name, double dt = 0) const
    {
        run_undoably([&] { return sqecs_run(world_, name.c_str(), dt, nullptr); });
    }

    std::int64_t tick_count() const noexcept { return sqecs_world_tick(world_); }
    double time() const noexcept { return sqecs_world_time(world_); }
    double random(std::int64_t key) const noexcept { return sqecs_random(world_, key); }
    double random(entity e) const noexcept { return random(static_cast<std::int64_t>(e.id)); }
    void configure(sqecs_setting setting, std::int64_t value) const
    {
        check(sqecs_config_set(world_, setting, value));
    }

    /* ---- History ---- */

    std::uint64_t hash() const
    {
        std::uint64_t value = 0;
        check(sqecs_hash(world_, &value));
        return value;
    }

    void checkpoint(const std::string &name) const
    {
        check(sqecs_checkpoint(world_, name.c_str()));
    }
    void rewind(const std::string &name) const
    {
        check_catalog(sqecs_rewind(world_, name.c_str()));
    }
    void forget(const std::string &name) const { check(sqecs_forget(world_, name.c_str())); }

#ifndef SQECS_CORE_ONLY
    /* ---- SQL. The values go to ?1, ?2 and so on. Each is a number, an enum, an entity, a string,
     * nullptr, or a std::vector of numbers or structs, which becomes a BLOB. ---- */

    void system(const std::string &name, const std::string &sql, const schedule &when = {}) const
    {
        sqecs_system_desc desc = when.desc_;
        desc.sql = sql.c_str();
        define_system(name, desc, when);
    }

    /* Runs INSERT, UPDATE and DELETE statements, all or nothing. Returns the rows changed. */
    template <typename... V> std::int64_t exec(const std::string &sql, const V &...values) const
    {
        const std::array<sqecs_value, sizeof...(V)> bound{value_of(values)...};
        std::int64_t rows = 0;
        run_lambdas([&] {
            return sqecs_exec_with(world_, sql.c_str(), bound.data(), bound.size(), &rows);
        });
        return rows;
    }

    /* Returns the rows of a SELECT. T is a number or an entity for one column, or a struct whose
     * described members take the columns in order. */
    template <typename T, typename... V>
    std::vector<T> select(const std::string &sql, const V &...values) const
    {
        static_assert(!std::is_same_v<T, bool>, "std::vector<bool> is no array: select uint8_t");
        const std::array<sqecs_value, sizeof...(V)> bound{value_of(values)...};
        detail::named_fields columns(columns_of<T>());
        std::vector<T> rows;
        sqecs_select_desc desc{};
        desc.sql = sql.c_str();
        desc.values = bound.data();
        desc.value_count = bound.size();
        desc.size = sizeof(T);
        desc.fields = columns.fields.data();
        desc.field_count = columns.fields.size();
        desc.allocate = resize<T>;
        desc.context = &rows;
        check(sqecs_select(world_, &desc, nullptr));
        return rows;
    }

    /* Like select, but throws unless there is exactly one row. */
    template <typename T, typename... V>
    T select_one(const std::string &sql, const V &...values) const
    {
        auto rows =
            select<std::conditional_t<std::is_same_v<T, bool>, std::int64_t, T>>(sql, values...);
        if (rows.size() != 1)
            throw error(rows.empty() ? SQECS_NOT_FOUND : SQECS_LIMIT,
                        "the SELECT gives " + std::to_string(rows.size()) + " rows, not one");
        return static_cast<T>(rows.front());
    }

    /* Makes the world's SQL definitions those of a text, as ecs_define does. */
    void define(const std::string &sql, unsigned flags = 0) const
    {
        check_catalog(sqecs_define(world_, sql.c_str(), flags, nullptr));
    }
    void save(const std::string &path) const
    {
        check(sqecs_save(world_, path.c_str(), nullptr));
    }
    void load(const std::string &path, unsigned flags = 0) const
    {
        check_catalog(sqecs_load(world_, path.c_str(), flags, nullptr));
    }
    void sync() const
    {
        check(sqecs_sync(world_));
    }
#endif

  protected:
    world_ref(sqecs_world *world, detail::companion *companion) noexcept
        : world_(world), companion_(companion)
    {
    }

    /* Call it after anything that may have dropped a table, or undone its definition. */
    void forget_dropped_tables() const noexcept
    {
        sqecs_component_desc unused{};
        for (detail::known_table &table : companion_->tables)
            if (table.handle &&
                sqecs_component_describe(world_, table.handle, &unused) == SQECS_INVALID)
                table.handle = 0;
    }

    [[noreturn]] void fail(sqecs_status status, const std::exception_ptr &thrown) const
    {
        std::string message = sqecs_message(world_);
        forget_dropped_tables();
        if (thrown)
            std::rethrow_exception(thrown);
        throw error(status, message);
    }

    void check_catalog(sqecs_status status) const
    {
        check(status);
        forget_dropped_tables();
    }

    /* For a call that may run systems. */
    template <typename Call> void run_lambdas(Call call) const
    {
        companion_->thrown_by_system.take();
        sqecs_status status = call();
        if (status != SQECS_OK)
            fail(status, companion_->thrown_by_system.take());
    }

    sqecs_world *world_;
    detail::companion *companion_;

  private:
    friend class transaction;
    friend struct detail::parameter<world_ref>;

    template <typename T> static const void *address_of(const T &row) noexcept
    {
        return std::is_empty_v<T> ? nullptr : &row;
    }

    template <typename T> static entity singleton() noexcept
    {
        static_assert(detail::kind_of<T>() == SQECS_KIND_SINGLETON, "this call needs an entity");
        return {};
    }

    sqecs_component define_table(sqecs_component_desc desc, std::vector<sqecs_field> fields,
                                 options declared, const std::size_t &number) const
    {
        detail::named_fields listed(std::move(fields));
        for (const auto &[name, flag] : declared.flags_) {
            auto field = listed.fields.begin();
            while (field != listed.fields.end() && field->name != name)
                ++field;
            if (field == listed.fields.end())
                throw error(SQECS_NOT_FOUND, declared.name_ + " has no field " + name);
            field->flags |= flag;
        }
        desc.name = declared.name_.c_str();
        desc.fields = listed.fields.data();
        desc.field_count = listed.fields.size();
        desc.tracked = declared.tracked_;
        desc.transient = declared.transient_;
        sqecs_component handle = 0;
        sqecs_status status = sqecs_component_define(world_, &desc, &handle);
        if (status == SQECS_BUSY)
            throw error(status, "a lambda is the first to use " + declared.name_ +
                                    ": call component<" + declared.name_ + ">() before it runs");
        check(status);
        std::vector<detail::known_table> &tables = companion_->tables;
        if (number >= tables.size())
            tables.resize(number + 1);
        tables[number] = {&number, handle, std::move(declared)};
        return handle;
    }

    template <typename T> sqecs_spawn_part part_of(std::size_t, const T &row) const
    {
        return {component<T>(), address_of(row), nullptr};
    }

    template <typename T>
    sqecs_spawn_part part_of(std::size_t count, const std::vector<T> &rows) const
    {
        if (rows.size() != count)
            throw error(SQECS_INVALID, "there are " + std::to_string(rows.size()) + " rows for " +
                                           std::to_string(count) + " entities");
        return {component<T>(), nullptr, std::is_empty_v<T> ? nullptr : rows.data()};
    }

    template <typename... T>
    void spawn_into(sqecs_entity *ids, std::size_t count, const T &...components) const
    {
        const std::array<sqecs_spawn_part, sizeof...(T)> parts{part_of(count, components)...};
        check(sqecs_spawn_with(world_, parts.data(), parts.size(), count, ids));
    }

    void define_system(const std::string &name, sqecs_system_desc desc, const schedule &when) const
    {
        desc.name = name.c_str();
        desc.phase = when.phase_.empty() ? nullptr : when.phase_.c_str();
        check(sqecs_system_define(world_, &desc));
    }

    template <typename Call> void run_undoably(Call call) const
    {
        if (!companion_->systems_may_throw)
            return run_lambdas(call);
        transaction undoable(*this);
        run_lambdas(call);
        undoable.commit();
    }

#ifndef SQECS_CORE_ONLY
    template <typename V> static sqecs_value value_of(const V &value) noexcept
    {
        if constexpr (std::is_null_pointer_v<V>) {
            return {};
        } else if constexpr (std::is_same_v<V, entity>) {
            return value ? value_of(value.id) : sqecs_value{};
        } else if constexpr (std::is_integral_v<V> || std::is_enum_v<V>) {
            return {SQECS_INT64, static_cast<std::int64_t>(value), 0, nullptr, 0};
        } else if constexpr (std::is_floating_point_v<V>) {
            return {SQECS_FLOAT64, 0, static_cast<double>(value), nullptr, 0};
        } else if constexpr (std::is_convertible_v<const V &, const char *>) {
            return {SQECS_TEXT, 0, 0, static_cast<const char *>(value), 0};
        } else if constexpr (std::is_convertible_v<const V &, std::string_view>) {
            std::string_view view = value;
            return {SQECS_TEXT, 0, 0, view.empty() ? "" : view.data(), view.size()};
        } else {
            static_assert(std::is_trivially_copyable_v<typename V::value_type>);
            return {SQECS_BLOB, 0, 0, value.data(), value.size() * sizeof(typename V::value_type)};
        }
    }

    template <typename T> static std::vector<sqecs_field> columns_of()
    {
        if constexpr (detail::is_described<T>)
            return sqecs_describe(sqecs_described<T>{}).fields;
        else
            return {detail::field_of<T>("value", 0)};
    }

    template <typename T> static void *resize(void *rows, std::size_t count) noexcept
    {
        try {
            static_cast<std::vector<T> *>(rows)->resize(count);
            return static_cast<std::vector<T> *>(rows)->data();
        } catch (...) {
            return nullptr;
        }
    }
#endif
};

/* A world that frees itself. It can be moved, and references to it stay valid. */
class world : public world_ref
{
  public:
#ifdef SQECS_CORE_ONLY
    world() : world_ref(nullptr, nullptr)
    {
        companion_ = owned_companion_.get();
        if (sqecs_world_create(nullptr, &world_) != SQECS_OK)
            throw std::bad_alloc();
        owner_.reset(world_);
    }
#else
    /* A world in memory alone, which therefore skips writing its host database. */
    world() : world(":memory:")
    {
        configure(SQECS_SYNC, 0);
    }

    /* Opens or creates a host database, and the world in it. */
    explicit world(const std::string &path) : world_ref(nullptr, nullptr)
    {
        companion_ = owned_companion_.get();
        sqlite3 *opened = nullptr;
        int code = sqlite3_open(path.c_str(), &opened);
        owner_.reset(opened);
        if (code != SQLITE_OK)
            throw error(SQECS_IO, path + ": " + sqlite3_errstr(code));
        sqecs_status status = sqecs_sqlite_world(opened, nullptr, &world_);
        if (status != SQECS_OK)
            throw error(status,
                        path + ": " + (world_ ? sqecs_message(world_) : sqlite3_errmsg(opened)));
    }

    sqlite3 *connection() const noexcept
    {
        return owner_.get();
    }

    /* Has SQLite run any statements, such as CREATE TABLE. Those before a failure stay done. */
    void script(const std::string &sql) const
    {
        run_lambdas([&] {
            int code = sqlite3_exec(connection(), sql.c_str(), nullptr, nullptr, nullptr);
            return code == SQLITE_OK ? SQECS_OK : sqecs_fail(world_, sqlite3_errmsg(connection()));
        });
        forget_dropped_tables();
    }
#endif

  private:
    struct closer {
#ifdef SQECS_CORE_ONLY
        using pointer = sqecs_world *;
        void operator()(pointer owned) const noexcept
        {
            sqecs_world_destroy(owned);
        }
#else
        using pointer = sqlite3 *;
        void operator()(pointer owned) const noexcept
        {
            sqlite3_close_v2(owned);
        }
#endif
    };

    std::unique_ptr<detail::companion> owned_companion_ = std::make_unique<detail::companion>();
    std::unique_ptr<void, closer> owner_;
};

inline transaction::transaction(const world_ref &world)
    : world_(world.world_), companion_(world.companion_)
{
    world.check(sqecs_begin(world_));
}

inline transaction::~transaction()
{
    if (!is_open_)
        return;
    sqecs_rollback(world_);
    world_ref(world_, companion_).forget_dropped_tables();
}

/* After a commit that fails, as on a locked file, the transaction is still open. */
inline void transaction::end(sqecs_status (*how)(sqecs_world *))
{
    if (!is_open_)
        throw error(SQECS_INVALID, "the transaction has already ended");
    world_ref(world_, companion_).check_catalog(how(world_));
    is_open_ = false;
}

namespace detail
{

/* ---- From a lambda's parameters to a query's terms and arrays ---- */

/* What a batch gives to one parameter. `column` is the array of the parameter's term. */
struct batch_source {
    sqecs_batch *batch;
    void *column;
    companion *beside;
};

/* Returns row `i` of an array. A singleton has one row, and a tag has no bytes. */
template <typename T> T *row_at(void *column, std::size_t i) noexcept
{
    if constexpr (std::is_empty_v<T>) {
        static std::remove_const_t<T> tag;
        return &tag;
    } else {
        return static_cast<T *>(column) +
               (kind_of<std::remove_const_t<T>>() == SQECS_KIND_SINGLETON ? 0 : i);
    }
}

/* A parameter with a term has that term's struct and access. `at` gives its value for a row. */
template <typename T, sqecs_access Access> struct term {
    using row = std::remove_const_t<T>;
    static constexpr sqecs_access access = Access;
    static constexpr bool has_term = true;
    static constexpr bool is_event = kind_of<row>() == SQECS_KIND_EVENT;
    static constexpr bool is_per_entity = kind_of<row>() == SQECS_KIND_COMPONENT;
    static constexpr bool is_required = is_per_entity && Access <= SQECS_REQUIRE;
    static_assert(!is_event || Access == SQECS_READ, "an event can only be read: take a const T &");

    explicit term(const batch_source &source) noexcept : column(source.column) {}
    void *column;
};

struct no_term {
    static constexpr bool has_term = false, is_event = false, is_per_entity = false,
                          is_required = false;
};

/* T is const if the row is only read. */
template <typename T> struct required : term<T, std::is_const_v<T> ? SQECS_READ : SQECS_WRITE> {
    using required::term::term;
    T &at(std::size_t i) const noexcept { return *row_at<T>(this->column, i); }
};

template <typename P> struct parameter : required<const P> {
    using required<const P>::required;
};

template <typename T> struct parameter<T &> : required<T> {
    using required<T>::required;
};

template <typename T> struct parameter<const T &> : parameter<T> {
    using parameter<T>::parameter;
};

template <typename T>
struct parameter<T *> : term<T, std::is_const_v<T> ? SQECS_OPTIONAL : SQECS_OPTIONAL_WRITE> {
    using parameter::term::term;
    T *at(std::size_t i) const noexcept
    {
        return this->column ? row_at<T>(this->column, i) : nullptr;
    }
};

template <typename T> struct parameter<with<T>> : term<T, SQECS_REQUIRE> {
    using parameter::term::term;
    with<T> at(std::size_t) const noexcept { return {}; }
};

template <typename T> struct parameter<without<T>> : term<T, SQECS_EXCLUDE> {
    using parameter::term::term;
    without<T> at(std::size_t) const noexcept { return {}; }
};

template <typename T> struct parameter<parent<T>> : term<T, SQECS_PARENT> {
    using parameter::term::term;
    parent<T> at(std::size_t i) const noexcept
    {
        return {this->column ? row_at<T>(this->column, i) : nullptr};
    }
};

template <> struct parameter<entity> : no_term {
    static constexpr bool is_per_entity = true;
    explicit parameter(const batch_source &source) noexcept
        : ids(sqecs_batch_entities(source.batch))
    {
    }
    entity at(std::size_t i) const noexcept { return {ids[i]}; }
    const sqecs_entity *ids;
};

template <> struct parameter<step> : no_term {
    explicit parameter(const batch_source &source) noexcept
        : value{sqecs_batch_dt(source.batch), sqecs_batch_time(source.batch)}
    {
    }
    step at(std::size_t) const noexcept { return value; }
    step value;
};

template <> struct parameter<world_ref> : no_term {
    explicit parameter(const batch_source &source) noexcept
        : value(sqecs_batch_world(source.batch), source.beside)
    {
    }
    world_ref at(std::size_t) const noexcept { return value; }
    world_ref value;
};

template <typename... P> struct parameters {
};

/* These are only declared: their results say what a function or a lambda takes. */
template <typename R, typename... P> parameters<P...> parameters_of(R (*)(P...));
template <typename R, typename C, typename... P> parameters<P...> parameters_of(R (C::*)(P...));
template <typename R, typename C, typename... P>
parameters<P...> parameters_of(R (C::*)(P...) const);
template <typename Lambda>
auto parameters_of(const Lambda &) -> decltype(parameters_of(&Lambda::operator()));

template <typename Function, typename> struct signature {
    static_assert(never<Function>, "name the type of each parameter: a query can't be derived "
                                   "from auto");
};

template <typename Function>
struct signature<Function, std::void_t<decltype(parameters_of(std::declval<Function &>()))>> {
    using type = decltype(parameters_of(std::declval<Function &>()));
};

template <typename Function, typename... P> class query<Function, parameters<P...>>
{
  public:
    static constexpr bool may_throw = !std::is_nothrow_invocable_v<Function &, P...>;

    query(Function lambda, companion *beside, caught_exception *thrown)
        : lambda_(std::forward<Function>(lambda)), beside_(beside), thrown_(thrown)
    {
    }

    /* Fills in the terms and the callback of a query's or a system's descriptor. */
    template <typename Desc> void describe(const world_ref &world, Desc &desc)
    {
        [[maybe_unused]] sqecs_term *next = desc.terms;
        (add_term<parameter<P>>(world, next), ...);
        desc.callback = on_batch;
        desc.context = this;
    }

  private:
    static constexpr int event_count = (0 + ... + parameter<P>::is_event);
    static constexpr bool has_rows = (parameter<P>::is_required || ...);
    static_assert((0 + ... + parameter<P>::has_term) <= SQECS_MAX_TERMS, "at most 16 components");
    static_assert(event_count <= 1 && !(event_count && has_rows),
                  "a lambda takes one event, and no entity's components with it: use get_mut");
    static_assert(has_rows || !(parameter<P>::is_per_entity || ...),
                  "a parameter must require a component, or there are no entities to visit");

    template <typename Parameter> void add_term(const world_ref &world, sqecs_term *&next)
    {
        if constexpr (Parameter::has_term) {
            *next++ = {world.component<typename Parameter::row>(), Parameter::access};
            if constexpr (Parameter::is_event)
                event_ = next[-1].component;
        }
    }

    static constexpr std::size_t term_of(std::size_t position)
    {
        constexpr bool has_term[] = {parameter<P>::has_term..., false};
        std::size_t number = 0;
        for (std::size_t i = 0; i < position; i++)
            number += has_term[i];
        return number;
    }

    struct call {
        query *self;
        sqecs_batch *batch;
        void *const *columns;
    };

    /* The rows are the batch's, or else the `events`. */
    template <std::size_t... I>
    static sqecs_status for_rows(call made, std::size_t count, [[maybe_unused]] const void *events,
                                 std::index_sequence<I...>) noexcept
    {
        query &self = *made.self;
        [[maybe_unused]] const std::tuple<parameter<P>...> arrays{
            parameter<P>(batch_source{made.batch,
                                      parameter<P>::is_event   ? const_cast<void *>(events)
                                      : parameter<P>::has_term ? made.columns[term_of(I)]
                                                               : nullptr,
                                      self.beside_})...};
        try {
            for (std::size_t i = 0; i < count; i++)
                self.lambda_(std::get<I>(arrays).at(i)...);
            return SQECS_OK;
        } catch (...) {
            return self.thrown_->keep(sqecs_batch_world(made.batch));
        }
    }

    static sqecs_status on_events(sqecs_world *, std::size_t count, const void *events,
                                  void *made) noexcept
    {
        return for_rows(*static_cast<call *>(made), count, events, std::index_sequence_for<P...>{});
    }

    static sqecs_status on_batch(sqecs_batch *batch, std::size_t count, void *const *columns,
                                 void *self) noexcept
    {
        call made{static_cast<query *>(self), batch, columns};
        if constexpr (event_count > 0)
            return sqecs_each_event(sqecs_batch_world(batch), made.self->event_, on_events, &made);
        else
            return for_rows(made, has_rows ? count : 1, nullptr, std::index_sequence_for<P...>{});
    }

    Function lambda_;
    companion *beside_;
    caught_exception *thrown_;
    sqecs_component event_ = 0;
};

} // namespace detail
} // namespace sqecs

template <> struct std::hash<sqecs::entity> {
    std::size_t operator()(sqecs::entity e) const noexcept
    {
        return std::hash<sqecs_entity>()(e.id);
    }
};

/* ---- The workings of SQECS_COMPONENT ---- */

#define SQECS_DESCRIBE(kind, ...)                                                          \
    [[maybe_unused]] inline ::sqecs::detail::description<kind> sqecs_describe(             \
        ::sqecs_described<SQECS_ID(SQECS_FIRST(__VA_ARGS__, ~))>)                          \
    {                                                                                      \
        return {SQECS_ID(SQECS_FIRST_AS_TEXT(__VA_ARGS__, ~)), {SQECS_LIST(__VA_ARGS__)}}; \
    }                                                                                      \
    static_assert(std::is_trivially_copyable_v<SQECS_ID(SQECS_FIRST(__VA_ARGS__, ~))>,     \
                  "a component is copied as bytes: for a std::string, use sqecs::text")

#define SQECS_ID(x) x /* makes MSVC split __VA_ARGS__ at its commas */
#define SQECS_FIRST(T, ...) T
#define SQECS_FIRST_AS_TEXT(T, ...) #T
#define SQECS_ITEM(T, m) \
    ::sqecs::detail::field_of<decltype(std::declval<T>().m)>(#m, offsetof(T, m)),
#define SQECS_LIST_OF(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, \
                      _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32,  \
                      _33, n, ...)                                                                \
    SQECS_LIST_##n
#define SQECS_LIST(...)                                                                            \
    SQECS_ID(SQECS_ID(SQECS_LIST_OF(__VA_ARGS__, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22,   \
                                    21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, \
                                    4, 3, 2, 1, 0))(__VA_ARGS__))
#define SQECS_LIST_1(T)
#define SQECS_LIST_2(T, m) SQECS_ITEM(T, m)
#define SQECS_LIST_3(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_2(T, __VA_ARGS__))
#define SQECS_LIST_4(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_3(T, __VA_ARGS__))
#define SQECS_LIST_5(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_4(T, __VA_ARGS__))
#define SQECS_LIST_6(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_5(T, __VA_ARGS__))
#define SQECS_LIST_7(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_6(T, __VA_ARGS__))
#define SQECS_LIST_8(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_7(T, __VA_ARGS__))
#define SQECS_LIST_9(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_8(T, __VA_ARGS__))
#define SQECS_LIST_10(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_9(T, __VA_ARGS__))
#define SQECS_LIST_11(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_10(T, __VA_ARGS__))
#define SQECS_LIST_12(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_11(T, __VA_ARGS__))
#define SQECS_LIST_13(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_12(T, __VA_ARGS__))
#define SQECS_LIST_14(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_13(T, __VA_ARGS__))
#define SQECS_LIST_15(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_14(T, __VA_ARGS__))
#define SQECS_LIST_16(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_15(T, __VA_ARGS__))
#define SQECS_LIST_17(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_16(T, __VA_ARGS__))
#define SQECS_LIST_18(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_17(T, __VA_ARGS__))
#define SQECS_LIST_19(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_18(T, __VA_ARGS__))
#define SQECS_LIST_20(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_19(T, __VA_ARGS__))
#define SQECS_LIST_21(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_20(T, __VA_ARGS__))
#define SQECS_LIST_22(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_21(T, __VA_ARGS__))
#define SQECS_LIST_23(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_22(T, __VA_ARGS__))
#define SQECS_LIST_24(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_23(T, __VA_ARGS__))
#define SQECS_LIST_25(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_24(T, __VA_ARGS__))
#define SQECS_LIST_26(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_25(T, __VA_ARGS__))
#define SQECS_LIST_27(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_26(T, __VA_ARGS__))
#define SQECS_LIST_28(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_27(T, __VA_ARGS__))
#define SQECS_LIST_29(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_28(T, __VA_ARGS__))
#define SQECS_LIST_30(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_29(T, __VA_ARGS__))
#define SQECS_LIST_31(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_30(T, __VA_ARGS__))
#define SQECS_LIST_32(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_31(T, __VA_ARGS__))
#define SQECS_LIST_33(T, m, ...) SQECS_ITEM(T, m) SQECS_ID(SQECS_LIST_32(T, __VA_ARGS__))

#endif
