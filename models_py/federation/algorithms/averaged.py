"""The networks, by FedAvg and by FedProx."""

from models_py.federation.averaging.perceptron import AveragedPerceptron
from models_py.federation.averaging.rounds import FEDPROX_PULL
from models_py.federation.averaging.sequences import AveragedSequences

MLP = AveragedPerceptron().algorithm()
MLP_FEDPROX = AveragedPerceptron(FEDPROX_PULL).algorithm()
GRU = AveragedSequences(encoder="gru").algorithm()
GRU_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="gru").algorithm()
LSTM = AveragedSequences(encoder="lstm").algorithm()
LSTM_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="lstm").algorithm()
TCN = AveragedSequences(encoder="tcn").algorithm()
TCN_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="tcn").algorithm()
TRANSFORMER = AveragedSequences(encoder="transformer").algorithm()
TRANSFORMER_FEDPROX = AveragedSequences(FEDPROX_PULL, encoder="transformer").algorithm()
