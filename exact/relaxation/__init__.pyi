from .enlargement import Relaxation as Relaxation
from .enlargement import relax as relax
from .uniform_sum import UniformSum as UniformSum
