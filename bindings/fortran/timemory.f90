! The Fortran interface to timemory. This file is standard Fortran 2008 and needs only libtimemory.
!
! Trailing blanks of strings are ignored. A `status` is 0 or a negative errno value.
!
! Markers terminate their strings in automatic variables, because trim(name)//c_null_char is
! allocated on the heap. Procedures with other local variables are recursive, which stops a
! compiler from sharing those between threads.
module timemory
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    implicit none
    private

    public :: c_int64_t
    public :: timemory_init_library, timemory_finalize_library, timemory_write_report
    public :: timemory_pause, timemory_resume
    public :: timemory_set_default, timemory_add_components, timemory_remove_components
    public :: timemory_push_components, timemory_pop_components
    public :: timemory_push_region, timemory_pop_region
    public :: timemory_get_begin_record, timemory_end_record
    public :: timemory_track, timemory_declare_work
    public :: timemory_tag_set_enabled, timemory_tag_is_enabled
    public :: timemory_setting_set, timemory_setting_get, timemory_metadata_set
    public :: timemory_context_capture, timemory_context_enter, timemory_context_leave
    public :: timemory_bundle_init, timemory_bundle_destroy
    public :: timemory_bundle_start, timemory_bundle_stop, timemory_bundle_get

    ! The types and constants repeat those of the C headers.
    type, public, bind(c) :: timemory_context
        private
        integer(c_int64_t) :: opaque(2) = 0
    end type

    type, public, bind(c) :: timemory_bundle
        private
        integer(c_intptr_t) :: opaque(4) = 0
    end type

    type, bind(c) :: report_options
        integer(c_size_t) :: size
        type(c_ptr) :: directory
    end type

    type, bind(c) :: bundle_type
        integer(c_size_t) :: size
        type(c_ptr) :: components, tag
        integer(c_int64_t) :: options
        type(c_ptr) :: key
    end type

    ! These two are the leading fields only.
    type, bind(c) :: component_head
        integer(c_size_t) :: size
        type(c_ptr) :: name, aliases, label, description, tags, enumerator_name
        integer(c_int32_t) :: enumerator, flags
        type(c_ptr) :: values
        integer(c_int32_t) :: value_count
    end type

    type, bind(c) :: instance_head
        type(c_ptr) :: component, state, label
        integer(c_int32_t) :: scope
        logical(c_bool) :: running
        type(c_ptr) :: value, total, result
    end type

    integer(c_int), parameter :: operation_get = 1, operation_start = 3, operation_stop = 4
    integer, parameter :: enoent = 2

    interface timemory_track
        module procedure track_int32, track_int64, track_real32, track_real64
    end interface

    interface timemory_declare_work
        module procedure declare_int32, declare_int64, declare_real32, declare_real64
    end interface

    interface timemory_metadata_set
        module procedure metadata_text, metadata_int32, metadata_int64
        module procedure metadata_real32, metadata_real64
    end interface

    interface
        subroutine c_named_init_library(name) bind(c, name="timemory_named_init_library")
            import
            character(kind=c_char), intent(in) :: name(*)
        end subroutine
        subroutine c_finalize_library() bind(c, name="timemory_finalize_library")
        end subroutine
        function c_write_report(options) bind(c, name="timemory_write_report")
            import
            type(report_options), intent(in) :: options
            integer(c_int) :: c_write_report
        end function
        subroutine c_pause() bind(c, name="timemory_pause")
        end subroutine
        subroutine c_resume() bind(c, name="timemory_resume")
        end subroutine
        subroutine c_set_default(components) bind(c, name="timemory_set_default")
            import
            character(kind=c_char), intent(in) :: components(*)
        end subroutine
        subroutine c_add_components(components) bind(c, name="timemory_add_components")
            import
            character(kind=c_char), intent(in) :: components(*)
        end subroutine
        subroutine c_remove_components(components) bind(c, name="timemory_remove_components")
            import
            character(kind=c_char), intent(in) :: components(*)
        end subroutine
        subroutine c_push_components(components) bind(c, name="timemory_push_components")
            import
            character(kind=c_char), intent(in) :: components(*)
        end subroutine
        subroutine c_pop_components() bind(c, name="timemory_pop_components")
        end subroutine
        subroutine c_push_padded_region(name, size) bind(c, name="timemory_push_padded_region")
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: size
        end subroutine
        subroutine c_pop_padded_region(name, size) bind(c, name="timemory_pop_padded_region")
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: size
        end subroutine
        function c_get_begin_record(name) bind(c, name="timemory_get_begin_record")
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t) :: c_get_begin_record
        end function
        subroutine c_end_record(id) bind(c, name="timemory_end_record")
            import
            integer(c_int64_t), value :: id
        end subroutine
        subroutine c_track_integer(label, value) bind(c, name="timemory_track_integer")
            import
            character(kind=c_char), intent(in) :: label(*)
            integer(c_int64_t), value :: value
        end subroutine
        subroutine c_track_floating(label, value) bind(c, name="timemory_track_floating")
            import
            character(kind=c_char), intent(in) :: label(*)
            real(c_double), value :: value
        end subroutine
        subroutine c_declare_work(operations, bytes) bind(c, name="timemory_declare_work")
            import
            real(c_double), value :: operations, bytes
        end subroutine
        function c_tag_set_enabled(tag, enabled) bind(c, name="timemory_tag_set_enabled")
            import
            character(kind=c_char), intent(in) :: tag(*)
            logical(c_bool), value :: enabled
            integer(c_int) :: c_tag_set_enabled
        end function
        function c_tag_switch(tag) bind(c, name="timemory_tag_switch")
            import
            character(kind=c_char), intent(in) :: tag(*)
            type(c_ptr) :: c_tag_switch
        end function
        function c_setting_set(name, value) bind(c, name="timemory_setting_set")
            import
            character(kind=c_char), intent(in) :: name(*)
            character(kind=c_char), intent(in) :: value(*)
            integer(c_int) :: c_setting_set
        end function
        function c_setting_get(name) bind(c, name="timemory_setting_get")
            import
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr) :: c_setting_get
        end function
        function c_metadata_set_text(key, value) bind(c, name="timemory_metadata_set_text")
            import
            character(kind=c_char), intent(in) :: key(*)
            character(kind=c_char), intent(in) :: value(*)
            integer(c_int) :: c_metadata_set_text
        end function
        function c_metadata_set_integer(key, value) bind(c, name="timemory_metadata_set_integer")
            import
            character(kind=c_char), intent(in) :: key(*)
            integer(c_int64_t), value :: value
            integer(c_int) :: c_metadata_set_integer
        end function
        function c_metadata_set_real(key, value) bind(c, name="timemory_metadata_set_real")
            import
            character(kind=c_char), intent(in) :: key(*)
            real(c_double), value :: value
            integer(c_int) :: c_metadata_set_real
        end function
        subroutine c_context_capture(context) bind(c, name="timemory_context_capture")
            import
            type(timemory_context), intent(inout) :: context
        end subroutine
        subroutine c_context_enter(context) bind(c, name="timemory_context_enter")
            import
            type(timemory_context), intent(in) :: context
        end subroutine
        subroutine c_context_leave() bind(c, name="timemory_context_leave")
        end subroutine
        subroutine c_bundle_init(bundle, layout, label) bind(c, name="timemory_bundle_init")
            import
            type(timemory_bundle), intent(inout) :: bundle
            type(c_ptr), value :: layout
            character(kind=c_char), intent(in) :: label(*)
        end subroutine
        subroutine c_bundle_destroy(bundle) bind(c, name="timemory_bundle_destroy")
            import
            type(timemory_bundle), intent(inout) :: bundle
        end subroutine
        subroutine c_bundle_apply(bundle, operation, arguments, count) &
            bind(c, name="timemory_bundle_apply")
            import
            type(timemory_bundle), intent(inout) :: bundle
            integer(c_int), value :: operation
            type(c_ptr), value :: arguments
            integer(c_size_t), value :: count
        end subroutine
        function c_bundle_member(bundle, name) bind(c, name="timemory_bundle_member")
            import
            type(timemory_bundle), intent(inout) :: bundle
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr) :: c_bundle_member
        end function
        subroutine c_instance_apply(member, operation, arguments, count) &
            bind(c, name="timemory_instance_apply")
            import
            type(c_ptr), value :: member
            integer(c_int), value :: operation
            type(c_ptr), value :: arguments
            integer(c_size_t), value :: count
        end subroutine
        function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
            integer(c_size_t) :: c_strlen
        end function
    end interface

contains

    ! `text` is one longer than the trimmed `string`.
    pure subroutine terminate(string, text)
        character(len=*), intent(in) :: string
        character(len=*), intent(out) :: text

        text(:len(text) - 1) = string
        text(len(text):) = c_null_char
    end subroutine

    subroutine give_status(result, status)
        integer(c_int), intent(in) :: result
        integer, intent(out), optional :: status

        if (present(status)) status = result
    end subroutine

    ! `name` names the output folder; an empty one stands for the program's.
    recursive subroutine timemory_init_library(name)
        character(len=*), intent(in) :: name
        character(len=:), allocatable :: chosen
        integer :: length

        chosen = name
        if (name == "") then
            call get_command_argument(0, length=length)
            chosen = repeat(" ", max(length, 1))
            call get_command_argument(0, chosen)
        end if
        call c_named_init_library(trim(chosen)//c_null_char)
    end subroutine

    recursive subroutine timemory_write_report(directory, status)
        character(len=*), intent(in), optional :: directory
        integer, intent(out), optional :: status
        character(len=:), allocatable, target :: text
        type(report_options) :: options

        options = report_options(c_sizeof(options), c_null_ptr)
        if (present(directory)) then
            text = trim(directory)//c_null_char
            if (directory /= "") options%directory = c_loc(text(1:1))
        end if
        call give_status(c_write_report(options), status)
    end subroutine

    subroutine timemory_finalize_library()
        call c_finalize_library()
    end subroutine

    subroutine timemory_pause()
        call c_pause()
    end subroutine

    subroutine timemory_resume()
        call c_resume()
    end subroutine

    subroutine timemory_set_default(components)
        character(len=*), intent(in) :: components
        character(len=len_trim(components) + 1) :: text

        call terminate(components, text)
        call c_set_default(text)
    end subroutine

    subroutine timemory_add_components(components)
        character(len=*), intent(in) :: components
        character(len=len_trim(components) + 1) :: text

        call terminate(components, text)
        call c_add_components(text)
    end subroutine

    subroutine timemory_remove_components(components)
        character(len=*), intent(in) :: components
        character(len=len_trim(components) + 1) :: text

        call terminate(components, text)
        call c_remove_components(text)
    end subroutine

    subroutine timemory_push_components(components)
        character(len=*), intent(in) :: components
        character(len=len_trim(components) + 1) :: text

        call terminate(components, text)
        call c_push_components(text)
    end subroutine

    subroutine timemory_pop_components()
        call c_pop_components()
    end subroutine

    subroutine timemory_push_region(name)
        character(len=*), intent(in) :: name

        call c_push_padded_region(name, len(name, c_size_t))
    end subroutine

    subroutine timemory_pop_region(name)
        character(len=*), intent(in) :: name

        call c_pop_padded_region(name, len(name, c_size_t))
    end subroutine

    recursive function timemory_get_begin_record(name) result(id)
        character(len=*), intent(in) :: name
        integer(c_int64_t) :: id
        character(len=len_trim(name) + 1) :: text

        call terminate(name, text)
        id = c_get_begin_record(text)
    end function

    subroutine timemory_end_record(id)
        integer(c_int64_t), intent(in) :: id

        call c_end_record(id)
    end subroutine

    subroutine track_int64(label, value)
        character(len=*), intent(in) :: label
        integer(int64), intent(in) :: value
        character(len=len_trim(label) + 1) :: text

        call terminate(label, text)
        call c_track_integer(text, value)
    end subroutine

    subroutine track_int32(label, value)
        character(len=*), intent(in) :: label
        integer(int32), intent(in) :: value

        call track_int64(label, int(value, int64))
    end subroutine

    subroutine track_real64(label, value)
        character(len=*), intent(in) :: label
        real(real64), intent(in) :: value
        character(len=len_trim(label) + 1) :: text

        call terminate(label, text)
        call c_track_floating(text, value)
    end subroutine

    subroutine track_real32(label, value)
        character(len=*), intent(in) :: label
        real(real32), intent(in) :: value

        call track_real64(label, real(value, real64))
    end subroutine

    subroutine declare_int32(operations, bytes)
        integer(int32), intent(in) :: operations, bytes

        call c_declare_work(real(operations, c_double), real(bytes, c_double))
    end subroutine

    subroutine declare_int64(operations, bytes)
        integer(int64), intent(in) :: operations, bytes

        call c_declare_work(real(operations, c_double), real(bytes, c_double))
    end subroutine

    subroutine declare_real32(operations, bytes)
        real(real32), intent(in) :: operations, bytes

        call c_declare_work(real(operations, c_double), real(bytes, c_double))
    end subroutine

    subroutine declare_real64(operations, bytes)
        real(real64), intent(in) :: operations, bytes

        call c_declare_work(real(operations, c_double), real(bytes, c_double))
    end subroutine

    subroutine timemory_tag_set_enabled(tag, enabled, status)
        character(len=*), intent(in) :: tag
        logical, intent(in) :: enabled
        integer, intent(out), optional :: status
        character(len=len_trim(tag) + 1) :: text

        call terminate(tag, text)
        call give_status(c_tag_set_enabled(text, logical(enabled, c_bool)), status)
    end subroutine

    recursive function timemory_tag_is_enabled(tag) result(enabled)
        character(len=*), intent(in) :: tag
        logical :: enabled
        character(len=len_trim(tag) + 1) :: text
        type(c_ptr) :: switch
        integer(c_int), pointer :: off

        call terminate(tag, text)
        switch = c_tag_switch(text)
        enabled = c_associated(switch)
        if (.not. enabled) return
        call c_f_pointer(switch, off)
        enabled = off == 0
    end function

    subroutine timemory_setting_set(name, value, status)
        character(len=*), intent(in) :: name, value
        integer, intent(out), optional :: status

        call give_status(c_setting_set(trim(name)//c_null_char, trim(value)//c_null_char), status)
    end subroutine

    ! `value` is empty for an unknown name.
    recursive subroutine timemory_setting_get(name, value, status)
        character(len=*), intent(in) :: name
        character(len=:), allocatable, intent(out) :: value
        integer, intent(out), optional :: status
        type(c_ptr) :: found
        character(kind=c_char), pointer :: letters(:)

        found = c_setting_get(trim(name)//c_null_char)
        if (present(status)) status = merge(0, -enoent, c_associated(found))
        value = ""
        if (.not. c_associated(found)) return
        call c_f_pointer(found, letters, [c_strlen(found)])
        value = repeat(" ", size(letters))
        if (size(letters) > 0) value(:) = transfer(letters, value)
    end subroutine

    subroutine metadata_text(key, value, status)
        character(len=*), intent(in) :: key, value
        integer, intent(out), optional :: status

        call give_status(c_metadata_set_text(trim(key)//c_null_char, trim(value)//c_null_char), &
                         status)
    end subroutine

    subroutine metadata_int64(key, value, status)
        character(len=*), intent(in) :: key
        integer(int64), intent(in) :: value
        integer, intent(out), optional :: status

        call give_status(c_metadata_set_integer(trim(key)//c_null_char, value), status)
    end subroutine

    subroutine metadata_int32(key, value, status)
        character(len=*), intent(in) :: key
        integer(int32), intent(in) :: value
        integer, intent(out), optional :: status

        call metadata_int64(key, int(value, int64), status)
    end subroutine

    subroutine metadata_real64(key, value, status)
        character(len=*), intent(in) :: key
        real(real64), intent(in) :: value
        integer, intent(out), optional :: status

        call give_status(c_metadata_set_real(trim(key)//c_null_char, value), status)
    end subroutine

    subroutine metadata_real32(key, value, status)
        character(len=*), intent(in) :: key
        real(real32), intent(in) :: value
        integer, intent(out), optional :: status

        call metadata_real64(key, real(value, real64), status)
    end subroutine

    subroutine timemory_context_capture(context)
        type(timemory_context), intent(out) :: context

        call c_context_capture(context)
    end subroutine

    subroutine timemory_context_enter(context)
        type(timemory_context), intent(in) :: context

        call c_context_enter(context)
    end subroutine

    subroutine timemory_context_leave()
        call c_context_leave()
    end subroutine

    ! Without `components`, the thread's current ones. A bundle that is in use is destroyed first.
    recursive subroutine timemory_bundle_init(bundle, label, components)
        type(timemory_bundle), intent(inout) :: bundle
        character(len=*), intent(in) :: label
        character(len=*), intent(in), optional :: components
        character(len=len_trim(label) + 1) :: text

        call terminate(label, text)
        call c_bundle_destroy(bundle)
        if (present(components)) then
            call init_bundle_of(components, bundle, text)
        else
            call c_bundle_init(bundle, c_null_ptr, text)
        end if
    end subroutine

    recursive subroutine init_bundle_of(components, bundle, label)
        character(len=*), intent(in) :: components, label
        type(timemory_bundle), intent(inout) :: bundle
        character(len=len_trim(components) + 1), target :: text
        type(bundle_type), target :: layout

        call terminate(components, text)
        layout = bundle_type(c_sizeof(layout), c_loc(text(1:1)), c_null_ptr, 0, c_null_ptr)
        call c_bundle_init(bundle, c_loc(layout), label)
    end subroutine

    subroutine timemory_bundle_destroy(bundle)
        type(timemory_bundle), intent(inout) :: bundle

        call c_bundle_destroy(bundle)
    end subroutine

    subroutine timemory_bundle_start(bundle)
        type(timemory_bundle), intent(inout) :: bundle

        call c_bundle_apply(bundle, operation_start, c_null_ptr, 0_c_size_t)
    end subroutine

    subroutine timemory_bundle_stop(bundle)
        type(timemory_bundle), intent(inout) :: bundle

        call c_bundle_apply(bundle, operation_stop, c_null_ptr, 0_c_size_t)
    end subroutine

    ! A member's total in the unit of the reports, or 0. `which` counts its values from 1.
    recursive function timemory_bundle_get(bundle, name, which) result(total)
        type(timemory_bundle), intent(inout) :: bundle
        character(len=*), intent(in) :: name
        integer, intent(in), optional :: which
        real(c_double) :: total
        character(len=len_trim(name) + 1) :: text
        type(c_ptr) :: found
        type(instance_head), pointer :: member
        type(component_head), pointer :: component
        real(c_double), pointer :: totals(:)
        integer :: chosen

        total = 0
        chosen = 1
        if (present(which)) chosen = which
        call terminate(name, text)
        found = c_bundle_member(bundle, text)
        if (.not. c_associated(found)) return
        call c_instance_apply(found, operation_get, c_null_ptr, 0_c_size_t)
        call c_f_pointer(found, member)
        call c_f_pointer(member%component, component)
        if (chosen < 1 .or. chosen > component%value_count) return
        call c_f_pointer(member%result, totals, [chosen])
        total = totals(chosen)
    end function
end module
