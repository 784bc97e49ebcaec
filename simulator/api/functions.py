"""The public functions: the engine's own, with what each argument may be."""

from simulator.api import argument_kinds as kinds
from simulator.api import data_frames as frames
from simulator.api.filled_frames import or_filled_frame
from simulator.api.wrapping import public
from simulator.boltzmann import annealing, learn_to_end
from simulator.boltzmann import schedule as schedules
from simulator.deep import completion, examples, scoring
from simulator.deep import train_stack as stack_training
from simulator.files import bundled, read_functions
from simulator.files.arrays import gan_npz, stack_npz
from simulator.files.networks import network_json
from simulator.gan import train_gan as gan_training

anneal = public(annealing.anneal, one_thread=True, temperatures=kinds.NUMBERS, quench=kinds.FLAG)
schedule = public(schedules.schedule, start=kinds.NUMBER, end=kinds.NUMBER)
temperature_range = public(schedules.temperature_range)

learn = public(
    learn_to_end.learn,
    {"patterns": frames.to_patterns},
    one_thread=True,
    hidden=kinds.WHOLE_NUMBER,
    mask=kinds.NUMBERS,
    start=kinds.NETWORK_OR_RBM,
)
train_stack = public(
    stack_training.train_stack,
    {"examples": frames.to_training_examples},
    one_thread=True,
    hidden=kinds.SIZES,
    start=kinds.MODEL,
)
train_gan = public(
    gan_training.train_gan,
    {"points": frames.to_gan_data, "labels": frames.to_labels},
    one_thread=True,
    points=kinds.POINTS,
)
score = public(scoring.score, {"examples": frames.to_examples}, one_thread=True)
complete = public(
    or_filled_frame(completion.complete), {"rows": frames.to_cues}, one_thread=True, rows=kinds.CUES
)

as_examples = public(
    examples.as_examples,
    {"rows": frames.to_examples, "labels": frames.to_labels},
    rows=kinds.EXAMPLES,
)
bundled_digits = public(bundled.bundled_digits, small=kinds.FLAG)

read_model = public(read_functions.read_any_model, exported_as="read_model")
read_problem = frames.or_frame(public(read_functions.read_problem), frames.frame_problem)
read_patterns = frames.or_frame(public(read_functions.read_patterns), frames.frame_patterns)
read_examples = frames.or_frame(
    public(read_functions.read_examples, labels=kinds.PATH_OR_COLUMN), frames.frame_examples
)
write_network = public(network_json.write_network, network=kinds.NETWORK)
write_stack = public(stack_npz.write_stack, stack=kinds.STACK)
write_generator = public(gan_npz.write_generator, generator=kinds.GENERATOR)
