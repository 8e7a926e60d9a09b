#ifndef CLPROF_INC
#define CLPROF_INC
#if 0
For preprocessed Fortran. With -DCLPROF_DISABLE these lines vanish, and the library is not needed.
#endif
#ifdef CLPROF_DISABLE
#define CLPROF_USE
#define CLPROF_CALL(statement)
#else
#define CLPROF_USE use clprof
#define CLPROF_CALL(statement) call statement
#endif
#define CLPROF_BEGIN(name) CLPROF_CALL(clprof_begin(name))
#define CLPROF_END(name) CLPROF_CALL(clprof_end(name))
#endif
